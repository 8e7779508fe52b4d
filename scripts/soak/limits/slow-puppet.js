import puppet from "./puppet.js";

export default { ...puppet, tickRate: 1 };
