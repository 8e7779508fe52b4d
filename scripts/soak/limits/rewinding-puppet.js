import puppet from "./puppet.js";

export default { ...puppet, history: (state) => state.load };
