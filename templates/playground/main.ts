import { connect } from "tickwork/client";
import { showProblem, showStatus } from "tickwork/input";
import { Stage } from "./draw/stage.ts";
import type game from "./game.ts";
import { sendControls } from "./ui/controls.ts";
import { element, showCounter } from "./ui/counter.ts";

const NO_WEBGL =
  "This game needs WebGL. Turn on your browser's hardware acceleration, or try another browser.";

async function play(): Promise<void> {
  // This comes before joining, so that a page which cannot draw takes nobody's place.
  const context = element<HTMLCanvasElement>("stage").getContext("webgl2");
  if (!context) return showProblem(element("notice"), NO_WEBGL);
  const room = new URLSearchParams(location.search).get("room") || "main";
  const client = await connect<typeof game>(undefined, { room, onOutdated: () => location.reload() });
  const stage = new Stage(context, client);
  const outlines = element<HTMLInputElement>("outlines");
  requestAnimationFrame(function frame(nowMs) {
    stage.draw(nowMs, outlines.checked);
    requestAnimationFrame(frame);
  });
  sendControls(client);
  showCounter(client);
  showStatus(element("notice"), client);
}

play().catch((error) => showProblem(element("notice"), error));
