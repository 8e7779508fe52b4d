import { useRef } from "react";
import type { Measurements, RoomSummary, Sample } from "../../../runtime/runner/measurements.ts";
import { ask, isInMemory, queryOf, useLoaded } from "./server.ts";

/** About a minute. */
const KEPT_SAMPLES = 240;
const NOTHING: Measurements = { samples: [], peers: [] };

/** The server measures a room only while this keeps asking. */
export function useMeasurements(room: RoomSummary): Measurements {
  const kept = useRef<readonly Sample[]>([]);
  const load = async (): Promise<Measurements> => {
    if (!isInMemory(room)) return { samples: kept.current, peers: [] };
    const after = kept.current.at(-1)?.tick ?? -1;
    const { samples, peers } = await ask<Measurements>("measurements", { ...queryOf(room), after });
    if (samples.length > 0) kept.current = [...kept.current, ...samples].slice(-KEPT_SAMPLES);
    return { samples: kept.current, peers };
  };
  return useLoaded(load, room.id, 500).value ?? NOTHING;
}
