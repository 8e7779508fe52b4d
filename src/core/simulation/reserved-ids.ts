// Apart from frame.ts, which a page that only follows a room does not load.

/** The sender of whatever no player sent. No peer can hold this id. */
export const SERVER_ID = "@server";
