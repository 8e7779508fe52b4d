// Despite its name, this is what lets Pixi run under a Content-Security-Policy without unsafe-eval.
import "pixi.js/unsafe-eval";
import { Application } from "pixi.js";
import { connect } from "tickwork/client";
import { showProblem, showStatus } from "tickwork/input";
import { NIGHT } from "./draw/palette.ts";
import { Scene } from "./draw/scene.ts";
import type game from "./game.ts";
import { sendControls } from "./ui/controls.ts";
import { element, showScoreboard } from "./ui/scoreboard.ts";

async function play(): Promise<void> {
  const room = new URLSearchParams(location.search).get("room") || "main";
  const app = new Application();
  const stage = element("stage");
  await app.init({
    resizeTo: stage,
    background: NIGHT,
    resolution: Math.min(2, devicePixelRatio),
    autoDensity: true,
  });
  const client = await connect<typeof game>(undefined, { room, onOutdated: () => location.reload() });
  const scene = new Scene(client);
  const outlines = element<HTMLInputElement>("outlines");
  app.stage.addChild(scene.root);
  app.ticker.add(({ lastTime, elapsedMS }) =>
    scene.draw(app.screen, lastTime + elapsedMS, elapsedMS, outlines.checked),
  );
  stage.append(app.canvas);
  sendControls(client, () => scene.root.rotation);
  showScoreboard(client);
  showStatus(element("notice"), client);
}

play().catch((error) => showProblem(element("notice"), error));
