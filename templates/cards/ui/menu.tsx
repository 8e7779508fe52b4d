import { type ReactNode, useState } from "react";
import { MAX_NAME_LENGTH } from "../rules/state.ts";
import { IS_STRANGER, suggestName } from "./account.ts";
import { TYPED_CODE } from "./connection.ts";
import { Title } from "./title.tsx";

/** Asks for a name and a table. `problem` is why the last try failed. */
export function Menu({ problem }: { problem?: string }): ReactNode {
  const [name, setName] = useState(suggestName);
  // A friend's link leads to that table alone.
  const isInvited = TYPED_CODE !== "" && !problem;
  const account = (
    <>
      <input type="hidden" name="name" value={name} />
      {IS_STRANGER && <input type="hidden" name="stranger" />}
    </>
  );
  return (
    <main data-phase="menu">
      <section className="lobby menu">
        <Title />
        <div className="choices">
          {problem && <p role="alert">{problem}</p>}
          <label>
            Your name, which keeps your chips
            <input
              // Enter presses the first button of this form.
              form={isInvited ? "join" : "find"}
              value={name}
              maxLength={MAX_NAME_LENGTH}
              enterKeyHint="go"
              onChange={({ target }) => setName(target.value)}
            />
          </label>
          {!isInvited && (
            <form id="find" className="actions">
              {account}
              <button type="submit" className="primary" name="find" value="quick">
                Quick match
              </button>
              <button type="submit" name="find" value="private">
                Private table
              </button>
            </form>
          )}
          <form id="join" className="actions">
            {account}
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
            <button type="submit" className={isInvited ? "primary" : undefined}>
              Join
            </button>
          </form>
        </div>
      </section>
    </main>
  );
}
