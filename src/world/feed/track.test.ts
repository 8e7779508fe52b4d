import { expect, onTestFinished, test, vi } from "vitest";
import { drawer, gameWith, meddle } from "../fixtures/card-table.ts";
import { frame, join, SEED } from "../fixtures/worlds.ts";
import { Track } from "./track.ts";

/** What a player is sent, and a late joiner would be, of a world that is busy only now and then. */
function sentWithLulls(game: ReturnType<typeof gameWith>) {
  const simulation = game.create(SEED);
  const [feed, draw] = [simulation.openFeed(), drawer(SEED)];
  simulation.step(frame(0, join("ann")));
  return Array.from({ length: 600 }, (_, tick) => {
    if (tick % 100 < 6) meddle(simulation.state, draw);
    // A change of sign alone, in a column that is on the shelf.
    if (tick % 100 === 80) simulation.state.Score.points[2] = tick % 200 < 100 ? 0 : -0;
    if (tick % 100 === 99) simulation.state.Score.points[2] *= -1;
    const update = feed.advance(tick, ["ann"]);
    return String(tick % 200 === 190 ? update.snapshot("ann") : update.delta("ann"));
  });
}

test.each([{}, { precision: { "Place.x": 0.1, "Place.y": 1 / 8 } }])(
  "shelving changes no byte, with %o",
  (settings) => {
    const withShelving = sentWithLulls(gameWith(settings));
    const shelve = vi.spyOn(Track.prototype, "shelveIfQuiet").mockImplementation(() => {});
    onTestFinished(() => shelve.mockRestore());
    expect(withShelving).toEqual(sentWithLulls(gameWith(settings)));
    expect(shelve).toHaveBeenCalled();
  },
);
