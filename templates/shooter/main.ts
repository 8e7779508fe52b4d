import { startControls } from "./controls/controls.ts";
import { Camera } from "./draw/camera.ts";
import { joinGame, showNotice, showStatus } from "./ui/connection.ts";
import { element } from "./ui/dom.ts";
import { startHud } from "./ui/hud.ts";
import { startMenu } from "./ui/menu.ts";
import { Sounds } from "./ui/sounds.ts";

async function start(): Promise<void> {
  // Phaser is large, so it loads while the page connects.
  const [client, { startDrawing }] = await Promise.all([joinGame(), import("./draw/game.ts")]);
  const stage = element("#stage");
  const camera = new Camera(stage);
  const sounds = new Sounds();
  const sendControls = startControls(client, stage, camera);
  await startDrawing({ client, stage, camera, sounds, afterFrame: sendControls });
  startHud(client, sounds);
  startMenu(client);
  client.on("status", () => showStatus(client));
  showStatus(client);
}

start().catch(showNotice);
