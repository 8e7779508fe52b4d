/** What a server calls its copy of `served.ts`. The build adds a hash, so that a page gets only its own release's. */
export const SERVED_TIMELINES = "timelines";
