import { type ReactNode, useRef, useState } from "react";
import type { Action } from "../rules/state.ts";
import { AS_STRANGER } from "./account.ts";

export function Invitation({ link, send }: { link: string; send(action: Action): void }): ReactNode {
  const field = useRef<HTMLInputElement>(null);
  const [isCopied, setIsCopied] = useState(false);

  function copy(): void {
    // A page that is not on HTTPS has no clipboard, and leaves the link selected.
    field.current?.select();
    navigator.clipboard?.writeText(link).then(
      () => setIsCopied(true),
      () => {},
    );
  }

  return (
    <section className="invitation">
      <h1>Invite a friend</h1>
      <p>The first to open this link plays you. Others watch.</p>
      <div>
        <input ref={field} readOnly value={link} aria-label="Link to this game" />
        <button type="button" className="primary" onClick={copy}>
          {isCopied ? "Copied" : "Copy"}
        </button>
      </div>
      <div>
        <button type="button" onClick={() => send({ type: "computer" })}>
          Play the computer
        </button>
        <a className="button" href={link + AS_STRANGER} target="_blank" rel="noreferrer">
          Take both sides
        </a>
      </div>
    </section>
  );
}
