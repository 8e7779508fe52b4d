import puppet from "./puppet.js";

export default { ...puppet, spectatorDelayMs: 5000 };
