import { type ReactNode, useState } from "react";
import { MAX_NAME_LENGTH } from "../rules/state.ts";
import { NAME, saveName } from "./account.ts";
import { TYPED_CODE } from "./connection.ts";
import { Title } from "./title.tsx";

const ANIMALS = ["Otter", "Lynx", "Heron", "Badger", "Wren", "Stoat"];

function anyName(): string {
  return `${ANIMALS[Math.floor(Math.random() * ANIMALS.length)]} ${Math.floor(Math.random() * 90) + 10}`;
}

/** Asks for a name and a table. `problem` is why the last try failed. */
export function Menu({ problem }: { problem?: string }): ReactNode {
  const [name, setName] = useState(() => NAME ?? anyName());
  const submit = (): void => saveName(name.trim() || anyName());
  return (
    <main data-phase="menu">
      <section className="lobby menu">
        <Title />
        {problem && <p role="alert">{problem}</p>}
        <label>
          Your name
          <input value={name} maxLength={MAX_NAME_LENGTH} onChange={({ target }) => setName(target.value)} />
        </label>
        {/* A friend's link leads to that table alone. */}
        {(!TYPED_CODE || problem) && (
          <form className="actions" onSubmit={submit}>
            <button type="submit" name="find" value="quick">
              Quick match
            </button>
            <button type="submit" name="find" value="private">
              Private table
            </button>
          </form>
        )}
        <form className="join" onSubmit={submit}>
          <label>
            A friend’s code
            <input
              name="room"
              required
              autoCapitalize="characters"
              autoComplete="off"
              defaultValue={TYPED_CODE}
            />
          </label>
          <button type="submit">Join</button>
        </form>
      </section>
    </main>
  );
}
