/** What makes the bots fair. Beyond this, a bot has a player's controls, health and weapons. */
export const FAIRNESS = {
  /** A bot notices only what it has a clear line to, and fires only from within a phone's screen. */
  noticeRange: 440,
  fireRange: 320,
  /** It waits this long before its first shot at someone, and the worst of them twice as long. */
  reactionTicks: 34,
  /** Between looks it aims at where its enemy was, so running sideways works. */
  lookEveryTicks: 10,
  turnPerTick: 0.1,
  /** How far off its aim may be, in radians. */
  wobble: 0.3,
  mostOnOneEnemy: 2,
  pace: 0.75,
};
