// Apart from frame.ts, which a page that only follows a room does not load.

/** The sender of whatever no player sent. No peer can hold this id. */
export const SERVER_ID = "@server";

/** The id that a room's `view` is given for spectators. */
export const SPECTATOR_ID = "@spectator";
