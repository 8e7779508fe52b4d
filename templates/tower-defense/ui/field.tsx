import { type PointerEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { useRoom } from "tickwork/react";
import { Camera } from "../draw/camera.ts";
import { type Preview, Renderer } from "../draw/renderer.ts";
import { drawTerrain } from "../draw/terrain.ts";
import { player, useSeat } from "./connection.ts";
import { Slots } from "./slots.tsx";

/** The map. React sets the canvases up; frames are drawn outside it. */
export function Field(): ReactNode {
  const { client, state: phase, send } = useRoom(player, (state) => state.shell.phase);
  const seat = useSeat();
  const camera = useCamera();
  const terrain = useRef<HTMLCanvasElement>(null);
  const action = useRef<HTMLCanvasElement>(null);
  const preview = useRef<Preview>(undefined);

  useEffect(() => {
    // It is slow to paint, so a window that is being resized gets at most one a frame.
    const request = requestAnimationFrame(() => {
      if (terrain.current) drawTerrain(camera.attach(terrain.current), camera);
    });
    return () => cancelAnimationFrame(request);
  }, [camera]);

  useEffect(() => {
    if (!client || !action.current) return;
    const renderer = new Renderer(client, camera.attach(action.current), camera);
    let request = requestAnimationFrame(function frame(nowMs) {
      request = requestAnimationFrame(frame);
      renderer.draw(nowMs, preview.current);
    });
    return () => {
      cancelAnimationFrame(request);
      renderer.close();
    };
  }, [client, camera]);

  function point(event: PointerEvent): void {
    const { x, y } = camera.toMap({ x: event.clientX, y: event.clientY });
    send({ x: Math.round(x), y: Math.round(y), bot: false });
  }

  return (
    <div className="field" onPointerMove={point} onPointerDown={point}>
      <canvas ref={terrain} />
      <canvas ref={action} className="action" />
      {phase === "playing" && seat !== -1 && <Slots camera={camera} seat={seat} preview={preview} />}
    </div>
  );
}

function useCamera(): Camera {
  const [camera, setCamera] = useState(fitWindow);
  useEffect(() => {
    const refit = (): void => setCamera(fitWindow());
    addEventListener("resize", refit);
    return () => removeEventListener("resize", refit);
  }, []);
  return camera;
}

function fitWindow(): Camera {
  return new Camera(innerWidth, innerHeight, devicePixelRatio);
}
