import { NAME_LENGTH } from "../rules/balance.ts";
import { maySpawn } from "../rules/lives.ts";
import { isAlive } from "../rules/state.ts";
import { type GameClient, ownFighter } from "./connection.ts";
import { element, setText } from "./dom.ts";
import { settings } from "./settings.ts";

/** The card that shows before each life. It sets `data-phase`, by which the page is laid out. */
export function startMenu(client: GameClient): void {
  const [main, epitaph] = [element("main"), element("#epitaph")];
  const name = element<HTMLInputElement>("#name");
  const button = element<HTMLButtonElement>("#play");
  name.maxLength = NAME_LENGTH;
  name.value = settings.get("potshot name") ?? ownFighter(client)?.name ?? "";

  function play(event: Event): void {
    event.preventDefault();
    if (button.disabled) return;
    settings.set("potshot name", name.value);
    client.sendEvent({ type: "play", name: name.value });
  }
  element("#menu").addEventListener("submit", play);
  // A tap makes no click while a thumb still rests on a stick.
  button.addEventListener("pointerup", (event) => event.pointerType === "touch" && play(event));

  function show(): void {
    const me = ownFighter(client);
    if (!me) return;
    const phase = isAlive(me) ? "playing" : me.death ? "dead" : "ready";
    const mayPlay = maySpawn(me, client.confirmed.tick);
    if (main.dataset.phase === phase && button.disabled !== mayPlay) return;
    main.dataset.phase = phase;
    button.disabled = !mayPlay;
    if (me.death) {
      setText(button, "Play again");
      setText(element("#killer"), me.death.name);
      setText(epitaph, `${me.death.weapon} · Your kills: ${me.streak}`);
    }
    if (phase === "playing") for (const field of [name, button]) field.blur();
    if (mayPlay) (phase === "ready" && matchMedia("(pointer: fine)").matches ? name : button).focus();
  }
  client.on("state", show);
  show();
}
