import type { ReactElement } from "react";
import type { Overview } from "../../../runtime/runner/measurements.ts";
import { formatCount } from "./units.ts";

export interface RoomListProps {
  readonly overview: Overview;
  readonly chosenId: string | undefined;
  readonly search: string;
  onSearch(search: string): void;
  onChoose(id: string): void;
}

export function RoomList({
  overview: { rooms, roomCount },
  chosenId,
  search,
  onSearch,
  onChoose,
}: RoomListProps): ReactElement {
  return (
    <nav className="rooms" aria-label="Rooms">
      <h2>
        Rooms <small>{rooms.length < roomCount ? `${rooms.length} of ${roomCount}` : roomCount}</small>
      </h2>
      <input
        type="search"
        placeholder="Filter"
        aria-label="Filter rooms"
        value={search}
        onChange={({ target }) => onSearch(target.value)}
      />
      <div className="scroll">
        {rooms.length === 0 && search !== "" && <p className="note">No room matches.</p>}
        {rooms.map(({ id, game, key, peers, status }) => (
          <button
            type="button"
            key={id}
            aria-current={id === chosenId}
            title={`${key} (${status})`}
            onClick={() => onChoose(id)}
          >
            <i className={`dot ${status}`} />
            <b>{key}</b>
            <small>
              {game} · {status === "playing" || status === "paused" ? formatCount(peers, "player") : status}
            </small>
          </button>
        ))}
      </div>
    </nav>
  );
}
