// Despite its name, this is what lets Pixi run under a Content-Security-Policy without unsafe-eval.
import "pixi.js/unsafe-eval";
import { Application } from "pixi.js";
import { type ReactNode, useEffect, useRef } from "react";
import { showProblem } from "tickwork/input";
import { startControls } from "../controls/controls.ts";
import { SPACE_COLOR } from "../draw/palette.ts";
import { Scene } from "../draw/scene.ts";
import type { ArenaClient } from "../draw/tracks.ts";
import { notice } from "./connection.ts";

/** The Pixi canvas, and the controls over it. React mounts them, and takes no part in their frames. */
export function Stage({ client }: { client: ArenaClient }): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const stage = holder.current as HTMLDivElement;
    let scene: Scene | undefined;
    // They start before Pixi has loaded, so that a key pressed meanwhile counts.
    const stopControls = startControls(client, stage, () => scene?.ownPlace ?? { x: 0, y: 0 });
    const started = start(stage, client).then(
      (drawing) => {
        scene = drawing.scene;
        return drawing.stop;
      },
      async (error) => {
        // A player who can see nothing should not hold a seat.
        await client.leave();
        showProblem(notice, error);
      },
    );
    return () => {
      stopControls();
      void started.then((stop) => stop?.());
    };
  }, [client]);
  return (
    <div className="stage" ref={holder}>
      <div className="zone fly">
        <div className="stick">
          <span>Fly</span>
        </div>
      </div>
      <div className="zone fire">
        <div className="stick">
          <span>Fire</span>
        </div>
      </div>
      <button type="button" className="dash" tabIndex={-1}>
        Dash
      </button>
    </div>
  );
}

async function start(holder: HTMLElement, client: ArenaClient): Promise<{ scene: Scene; stop(): void }> {
  const app = new Application();
  await app.init({
    resizeTo: holder,
    background: SPACE_COLOR,
    resolution: Math.min(2, devicePixelRatio),
    autoDensity: true,
  });
  const scene = new Scene(client);
  app.stage.addChild(scene.root);
  app.ticker.add(({ lastTime, elapsedMS }) => scene.draw(app.screen, lastTime + elapsedMS, elapsedMS));
  holder.append(app.canvas);
  function stop(): void {
    scene.close();
    app.destroy({ removeView: true }, { children: true });
  }
  return { scene, stop };
}
