export { createInterpolator, type Interpolator, type InterpolatorSource } from "./interpolator.ts";
export {
  type ClipOptions,
  createRecordingInterpolator,
  type RecordingInterpolator,
  type RecordingOptions,
} from "./recording-interpolator.ts";
export { RenderClock } from "./render-clock.ts";
export type { Drawn, Track, TrackOptions } from "./track.ts";
