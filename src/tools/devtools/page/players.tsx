import { type FormEvent, type ReactElement, useContext, useState } from "react";
import { Icon, IconButton } from "./icon.tsx";
import { FramePlayersContext } from "./player-names.tsx";

const MOST_PLAYERS = 8;
const ZOOMS = [100, 75, 50];

/** A path on this server. Anything else, such as a link to another site or a script, is not framed. */
function ownPath(address: string | null): string | undefined {
  const url =
    address && URL.canParse(address, location.origin) ? new URL(address, location.origin) : undefined;
  return url?.origin === location.origin ? url.pathname.replace(/^\/+/, "/") + url.search : undefined;
}

export interface PlayersProps {
  readonly pages: Readonly<Record<string, string>>;
  onNavigate(): void;
}

/** The game's own page, several times over. Each frame has its own name, and so is its own player. */
export function Players({ pages, onNavigate }: PlayersProps): ReactElement {
  const [page, setPage] = useState(
    () => ownPath(new URLSearchParams(location.search).get("page")) ?? Object.values(pages).at(0),
  );
  const [frames, setFrames] = useState([1, 2]);
  const [zoom, setZoom] = useState(75);
  const { linked } = useContext(FramePlayersContext);
  if (page === undefined) {
    return (
      <p className="players empty">
        The game has no page. Put an index.html beside it, or connect() to this server.
      </p>
    );
  }
  // The spare pixels hide the seam that scaling leaves.
  const frameSize = `calc(${1e4 / zoom}% + 2px)`;
  const add = (): void => {
    let number = 1;
    while (frames.includes(number)) number++;
    setFrames([...frames, number]);
  };
  const go = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const path = ownPath(String(new FormData(event.currentTarget).get("page"))) ?? page;
    history.replaceState(
      null,
      "",
      `${location.origin}${location.pathname}?${new URLSearchParams({ page: path })}`,
    );
    setPage(path);
    onNavigate();
  };
  return (
    <main className="players">
      <form className="bar" onSubmit={go}>
        <input
          name="page"
          key={page}
          defaultValue={page}
          list="pages"
          aria-label="The players' page"
          spellCheck={false}
        />
        <datalist id="pages">
          {Object.entries(pages).map(([game, path]) => (
            <option key={game} value={path} label={game} />
          ))}
        </datalist>
        <select aria-label="Zoom" value={zoom} onChange={({ target }) => setZoom(Number(target.value))}>
          {ZOOMS.map((percent) => (
            <option key={percent} value={percent}>
              {percent}%
            </option>
          ))}
        </select>
        <button type="button" onClick={add} disabled={frames.length >= MOST_PLAYERS}>
          <Icon name="add" /> Add player
        </button>
      </form>
      <div className="frames">
        {frames.map((frame) => (
          <section key={frame}>
            <header>
              <span>
                {titleOf(frame)} <small>{linked.find(({ name }) => name === titleOf(frame))?.id}</small>
              </span>
              <IconButton icon="again" label={`Reload player ${frame}`} onClick={() => reloadFrame(frame)} />
              <IconButton
                icon="close"
                label={`Remove player ${frame}`}
                onClick={() => setFrames(frames.filter((other) => other !== frame))}
              />
            </header>
            <div>
              <iframe
                name={nameOf(frame)}
                title={titleOf(frame)}
                src={page}
                style={{
                  width: frameSize,
                  height: frameSize,
                  transform: `scale(${zoom / 100})`,
                }}
              />
            </div>
          </section>
        ))}
      </div>
    </main>
  );
}

function titleOf(player: number): string {
  return `Player ${player}`;
}

function nameOf(player: number): string {
  return `player-${player}`;
}

function reloadFrame(player: number): void {
  document
    .querySelector<HTMLIFrameElement>(`iframe[name="${nameOf(player)}"]`)
    ?.contentWindow?.location.reload();
}
