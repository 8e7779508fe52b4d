import { type ReactElement, useRef, useState } from "react";
import type { Overview, RoomSummary } from "../../../runtime/runner/measurements.ts";
import type { IncidentsView } from "../api.ts";
import { RoomProcess } from "./activity/room-process.tsx";
import { ChartsPanel } from "./charts-panel.tsx";
import { Icon } from "./icon.tsx";
import { IncidentsPanel } from "./incidents-panel.tsx";
import { FramePlayersContext } from "./player-names.tsx";
import { Players } from "./players.tsx";
import { RoomList } from "./room-list.tsx";
import { ask, queryOf, urlOf, useLoaded } from "./server.ts";
import { useMeasurements } from "./use-measurements.ts";
import { type ShownRoom, useShownRoom } from "./use-shown-room.ts";
import { type Tab, Workbench } from "./workbench.tsx";

export function App(): ReactElement {
  const [search, setSearch] = useState("");
  const shown = useShownRoom(search);
  const { overview, error, room } = shown;
  const pages = overview?.pages;
  return (
    <div className={pages ? "app development" : "app production"}>
      <header className="top">
        <h1>
          <Icon name="logo" /> Tickwork <span>{pages || !overview ? "devtools" : "production"}</span>
        </h1>
        {room && <RoomFacts room={room} />}
        {error && (
          <span className="badge bad" role="alert">
            {error}
          </span>
        )}
        {room && (
          <a className="button save" href={urlOf("../admin/recording", queryOf(room))} download>
            <Icon name="save" /> Save replay
          </a>
        )}
      </header>
      {overview && (
        <RoomList
          overview={overview}
          chosenId={room?.id}
          search={search}
          onSearch={setSearch}
          onChoose={shown.choose}
        />
      )}
      {pages && <Development pages={pages} shown={shown} />}
      {overview &&
        !pages &&
        (room ? (
          <Production key={room.id} room={room} />
        ) : (
          <p className="empty whole">No room is in this node's memory.</p>
        ))}
    </div>
  );
}

function RoomFacts({ room }: { readonly room: RoomSummary }): ReactElement {
  return (
    <div className="facts">
      <strong>
        {room.game} / {room.key}
      </strong>
      <span className="badge">{room.kind}</span>
      <span className="badge">{room.sync} sync</span>
      <span className="badge">{room.tickRate} Hz</span>
      {room.status !== "playing" && room.status !== "paused" && (
        <span className={`badge ${room.status}`}>{room.status}</span>
      )}
    </div>
  );
}

function Production({ room }: { readonly room: RoomSummary }): ReactElement {
  return (
    <main className="whole scroll">
      <RoomProcess room={room} />
      <ChartsPanel room={room} measurements={useMeasurements(room)} />
    </main>
  );
}

function Development({
  pages,
  shown: { room, players, hold, follow },
}: {
  readonly pages: NonNullable<Overview["pages"]>;
  readonly shown: ShownRoom;
}): ReactElement {
  const [tab, setTab] = useState<Tab>("State");
  const known = useRef<IncidentsView>({ revision: -1 });
  const loadIncidentLog = async (): Promise<IncidentsView> => {
    const news = await ask<IncidentsView>("diary", { revision: known.current.revision });
    if (news.entries) known.current = news;
    return known.current;
  };
  const entries = useLoaded(loadIncidentLog, "", 400).value?.entries ?? [];
  return (
    <FramePlayersContext value={players}>
      <Players pages={pages} onNavigate={follow} />
      {room ? (
        <Workbench key={room.id} room={room} incidents={entries} tab={tab} onTab={setTab} onHold={hold} />
      ) : (
        <aside className="inspector scroll">
          <p className="empty">No room yet. One appears as soon as a player joins.</p>
          <IncidentsPanel entries={entries} />
        </aside>
      )}
    </FramePlayersContext>
  );
}
