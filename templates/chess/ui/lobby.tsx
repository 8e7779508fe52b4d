import { type FormEvent, type ReactNode, useEffect, useState } from "react";
import { type ListedRoomOf, watchRooms } from "tickwork/client";
import type room from "../room.ts";
import { CLOCKS } from "../rules/clocks.ts";
import { MAX_NAME_LENGTH } from "../rules/state.ts";
import { IS_FORGETFUL, NAME, saveName, TOKEN } from "./account.ts";
import { Diagram } from "./board.tsx";
import { Brand } from "./brand.tsx";
import { linkTo } from "./links.ts";
import { useRecord, YourGames } from "./your-games.tsx";

const RETRY_MS = 5000;

type Listed = ListedRoomOf<typeof room>;

/** The listed games in a phase, as they come, change and go. `undefined` until the server has answered. */
function useGames(phase: string, limit: number): readonly Listed[] | undefined {
  const [games, setGames] = useState<readonly Listed[]>();
  const [isFailed, setIsFailed] = useState(false);
  useEffect(() => {
    // A watch mends its own drops, but ends if it never reached the server.
    if (isFailed) {
      const timer = setTimeout(() => setIsFailed(false), RETRY_MS);
      return () => clearTimeout(timer);
    }
    const query = { game: "chess", token: TOKEN, where: { "status.phase": phase }, limit };
    return watchRooms<typeof room>(undefined, { ...query, onError: () => setIsFailed(true) }, setGames);
  }, [phase, limit, isFailed]);
  return games;
}

export function Lobby(): ReactNode {
  const { record, problem } = useRecord();
  const [waiting, playing] = [useGames("waiting", 20), useGames("playing", 6)];
  const challenges = waiting?.filter(({ key }) => !record?.games.some((game) => game.key === key));

  function switchName(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    saveName(String(new FormData(event.currentTarget).get("name")).trim());
    location.reload();
  }

  return (
    <main className="lobby" data-phase={record && challenges && playing ? "lobby" : undefined}>
      <header>
        <Brand />
        <form onSubmit={switchName}>
          <input
            name="name"
            aria-label="Your name"
            defaultValue={NAME}
            maxLength={MAX_NAME_LENGTH}
            pattern=".*\S.*"
            required
          />
          <button type="submit">Switch</button>
          <output aria-label="Your rating">{record?.rating}</output>
        </form>
      </header>
      <NewGame problem={problem} />
      <section className="challenges">
        <h2>Open challenges</h2>
        {challenges?.length === 0 && (
          <p className="empty">Nobody is waiting. Start a game, and it shows here.</p>
        )}
        {challenges?.map(({ key, options, status }) => (
          <a key={key} className="row" href={linkTo(key)}>
            <b>{status?.players[0]?.name}</b>
            <small>
              {status?.players[0]?.rating} · {CLOCKS[options.clock].detail}
            </small>
            <span className="tag your-turn">Accept</span>
          </a>
        ))}
      </section>
      <YourGames record={record} />
      <section className="live">
        <h2>Live games</h2>
        {playing?.length === 0 && <p className="empty">No public game is under way.</p>}
        <div>
          {playing?.map(({ key, status }) => (
            <a key={key} href={linkTo(key)}>
              {status && <Diagram fen={status.fen} />}
              {status?.players.map(({ name }) => name).join(" – ")}
            </a>
          ))}
        </div>
      </section>
    </main>
  );
}

function NewGame({ problem }: { problem: string | undefined }): ReactNode {
  return (
    <form className="new-game" action={linkTo("new")}>
      <h1>Chess, in minutes or in days</h1>
      <fieldset aria-label="Clock">
        {Object.entries(CLOCKS).map(([id, { name, detail }]) => (
          <label key={id}>
            <input type="radio" name="clock" value={id} defaultChecked={id === "blitz"} />
            <b>{name}</b> <small>{detail}</small>
          </label>
        ))}
      </fieldset>
      <div>
        <button type="submit" className="primary" name="find" value="quick">
          Play anyone
        </button>
        <button type="submit" name="find" value="private">
          Invite a friend
        </button>
      </div>
      {IS_FORGETFUL && (
        <p>
          This browser blocks storage, so your name and your seat last only until you reload or leave a page.
        </p>
      )}
      {problem && (
        <p role="alert">
          {problem}{" "}
          <button type="button" onClick={() => location.reload()}>
            Try again
          </button>
        </p>
      )}
    </form>
  );
}
