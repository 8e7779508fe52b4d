import { PALETTE } from "../draw/palette.ts";
import { DASH, HEALTH } from "../rules/balance.ts";
import type { Fighter, Leader, News, State } from "../rules/state.ts";
import { type GameClient, ownFighter } from "./connection.ts";
import { element, setText } from "./dom.ts";
import { drawMinimap, placeOnMinimap } from "./minimap.ts";
import type { Sounds } from "./sounds.ts";

export function startHud(client: GameClient, sounds: Sounds): void {
  const [hud, health, weapon] = [element("#hud"), element("#health span"), element("#weapon")];
  const [here, crown] = [element("#here"), element("#crown")];
  let lastStandings = "";
  let lastHealth = 0;
  drawMinimap(element("#minimap canvas"));

  client.on("state", ({ board }, tick) => {
    const me = ownFighter(client);
    if (!me) return;
    setText(weapon, me.ammo > 0 ? `${me.weapon} ${me.ammo}` : me.weapon);
    hud.classList.toggle("can-dash", tick >= me.dashTick + DASH.restTicks);
    if (me.health !== lastHealth) {
      health.style.width = `${(100 * me.health) / HEALTH}%`;
      hud.classList.toggle("is-weak", me.health <= HEALTH / 3);
      if (me.health < lastHealth) element("#wound").animate({ opacity: [1, 0] }, 450);
      lastHealth = me.health;
    }
    placeOnMinimap(here, me);
    placeOnMinimap(crown, board.crown);
    const standings = JSON.stringify([board.leaders, me.rank, me.score]);
    if (standings !== lastStandings) showBoard(board, me);
    lastStandings = standings;
  });

  client.on<News>("event", (news) => {
    if (news.type !== "kill") return;
    const toast = element("#toast");
    const streak = news.streak > 1 ? `${news.streak} in a row!` : "";
    toast.replaceChildren(part("b", `+${news.points}`), part("bdi", news.name), part("small", streak));
    toast.animate({ opacity: [1, 1, 1, 1, 0] }, 2200);
    sounds.play("kill");
  });
}

function showBoard({ leaders }: State["board"], me: Fighter): void {
  const rows = leaders.map((leader, place) => row(leader, place + 1, leader.id === me.id));
  if (me.rank > leaders.length) rows.push(row(me, me.rank, true));
  element("#board").replaceChildren(...rows);
}

function row({ name, color, score, isBot }: Leader, rank: number, isOwn: boolean): HTMLElement {
  const item = part("li", "");
  item.classList.toggle("own", isOwn);
  item.style.setProperty("--color", PALETTE[color].fill);
  item.append(
    part("span", `${rank}`),
    part("bdi", name),
    part("small", isBot ? "bot" : ""),
    part("b", `${score}`),
  );
  return item;
}

function part(tag: string, text: string): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent: text });
}
