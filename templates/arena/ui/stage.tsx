// Despite its name, this is what lets Pixi run under a Content-Security-Policy without unsafe-eval.
import "pixi.js/unsafe-eval";
import { Application } from "pixi.js";
import { type ReactNode, useEffect, useRef } from "react";
import type { Controls } from "../controls/controls.ts";
import { SPACE_COLOR } from "../draw/palette.ts";
import { Scene } from "../draw/scene.ts";
import type { ArenaClient } from "../draw/tracks.ts";

/** The Pixi canvas. React mounts it, and takes no part in its frames. */
export function Stage({ client, controls }: { client: ArenaClient; controls: Controls }): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const started = start(holder.current as HTMLDivElement, client, controls);
    return () => void started.then((stop) => stop());
  }, [client, controls]);
  return <div className="stage" ref={holder} />;
}

async function start(holder: HTMLElement, client: ArenaClient, controls: Controls): Promise<() => void> {
  const app = new Application();
  await app.init({
    resizeTo: holder,
    background: SPACE_COLOR,
    resolution: Math.min(2, devicePixelRatio),
    autoDensity: true,
  });
  const scene = new Scene(client);
  app.stage.addChild(scene.root);
  app.ticker.add(({ lastTime, elapsedMS }) => {
    scene.draw(app.screen, lastTime + elapsedMS, elapsedMS);
    controls.aimFrom(scene.ownPlace);
  });
  holder.append(app.canvas);
  return () => {
    scene.close();
    app.destroy({ removeView: true }, { children: true });
  };
}
