import { connect } from "tickwork/client";
import { Stage } from "./draw/stage.ts";
import type game from "./game.ts";
import { sendControls } from "./ui/controls.ts";
import { find, showCounter } from "./ui/counter.ts";

async function play(): Promise<void> {
  const room = new URLSearchParams(location.search).get("room") || "main";
  const client = await connect<typeof game>(undefined, { room, onOutdated: () => location.reload() });
  const stage = new Stage(find("canvas"), client);
  requestAnimationFrame(function frame(nowMs) {
    stage.draw(nowMs, find("input").checked);
    requestAnimationFrame(frame);
  });
  sendControls(client);
  showCounter(client);
}

play().catch((error) => {
  find("output").value = error.message;
});
