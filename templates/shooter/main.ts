import { showProblem, showStatus } from "tickwork/input";
import { startControls } from "./controls/controls.ts";
import { Camera } from "./draw/camera.ts";
import { joinGame } from "./ui/connection.ts";
import { element } from "./ui/dom.ts";
import { startHud } from "./ui/hud.ts";
import { startMenu } from "./ui/menu.ts";
import { Sounds } from "./ui/sounds.ts";

const notice = element("#notice");
const otherRoom = { label: "Find another game", url: "?" };
const leaving = new AbortController();

async function start(): Promise<void> {
  // Phaser is large, so it loads while the page connects.
  const [client, { startDrawing }] = await Promise.all([joinGame(leaving.signal), import("./draw/game.ts")]);
  const stage = element("#stage");
  const camera = new Camera(stage);
  const sounds = new Sounds();
  const sendControls = startControls(client, stage, camera);
  await startDrawing({ client, stage, camera, sounds, afterFrame: sendControls });
  startHud(client, sounds);
  startMenu(client);
  showStatus(notice, client, { otherRoom });
}

start().catch((error) => {
  // A player who can see nothing should not hold a place.
  leaving.abort();
  showProblem(notice, error, { otherRoom });
});
