import { answerCalls } from "./calls.js";

const scenario = JSON.parse(process.argv[2]);
const { serve } = await import(`./${scenario.contender}.js`);
const url = await serve(scenario);

answerCalls({ url: () => url });
