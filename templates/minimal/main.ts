import { connect, createInterpolator } from "tickwork/client";
import { createButton, showProblem, showStatus } from "tickwork/input";
import type room from "./room.ts";

const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
const notice = document.querySelector("output") as HTMLOutputElement;

const key = new URLSearchParams(location.search).get("room") || "main";
const options = { room: key, onOutdated: () => location.reload() };
const client = await connect<typeof room>(undefined, options).catch((error) => {
  showProblem(notice, error);
  throw error;
});
showStatus(notice, client);

// Only the latest position of the pointer matters, but each dash must arrive.
function aim({ offsetX, offsetY }: PointerEvent): void {
  const scale = canvas.width / canvas.clientWidth;
  client.send({ x: offsetX * scale, y: offsetY * scale });
}
canvas.addEventListener("pointermove", aim);
canvas.addEventListener("pointerdown", aim);
createButton({ element: canvas, keys: ["Space"], onPress: () => client.sendEvent("dash") });

// States arrive unevenly; this gives smooth positions for each frame.
const view = createInterpolator(client);
const players = view.track({
  entities: (state) => state.players,
  key: (player) => player.id,
  values: { x: (player) => player.x, y: (player) => player.y },
  remote: (player) => player.id !== client.id,
});

function disc(x: number, y: number, radius: number, color: string): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

requestAnimationFrame(function draw(nowMs) {
  view.update(nowMs);
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.font = "bold 16px system-ui";
  pen.textAlign = "center";
  disc(client.state.coin.x, client.state.coin.y, 10, "gold");
  for (const { x, y, entity } of players.entities) {
    if (entity.id === client.id) disc(x, y, 22, "white");
    disc(x, y, 19, `hsl(${entity.hue} 75% 68%)`);
    pen.fillStyle = "#141a2b";
    pen.fillText(String(entity.score), x, y + 6);
  }
  requestAnimationFrame(draw);
});
