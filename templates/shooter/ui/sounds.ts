import { element, setText } from "./dom.ts";
import { settings } from "./settings.ts";

/** Each is one tone that slides: its wave, its first and last pitch in hertz, and its seconds. */
const TONES = {
  blaster: ["square", 620, 160, 0.09],
  rapid: ["square", 880, 330, 0.05],
  scatter: ["sawtooth", 240, 45, 0.18],
  rail: ["sawtooth", 1700, 70, 0.32],
  hit: ["sine", 1300, 1500, 0.06],
  hurt: ["sawtooth", 150, 70, 0.16],
  splat: ["triangle", 330, 40, 0.3],
  kill: ["triangle", 660, 1760, 0.22],
  pickup: ["sine", 520, 1300, 0.16],
} satisfies Record<string, [OscillatorType, number, number, number]>;

export class Sounds {
  #audio: AudioContext | undefined;
  #isOn = settings.get("potshot sound") !== "off";

  constructor() {
    const button = element("#sound");
    const label = (): void => setText(button, this.#isOn ? "Sound on" : "Sound off");
    label();
    button.addEventListener("click", () => {
      this.#isOn = !this.#isOn;
      settings.set("potshot sound", this.#isOn ? "on" : "off");
      label();
    });
    // A browser allows sound only after a gesture.
    for (const gesture of ["pointerup", "keydown"]) {
      addEventListener(gesture, () => {
        this.#audio ??= new AudioContext();
        void this.#audio.resume();
      });
    }
  }

  /** `loudness` is from 0 to 1. */
  play(name: keyof typeof TONES, loudness = 1): void {
    const audio = this.#audio;
    if (!this.#isOn || audio?.state !== "running" || document.hidden || loudness <= 0) return;
    const [type, frequency, lastFrequency, seconds] = TONES[name];
    const end = audio.currentTime + seconds;
    const tone = new OscillatorNode(audio, { type, frequency });
    const volume = new GainNode(audio, {
      gain: loudness * (type === "sine" || type === "triangle" ? 0.2 : 0.07),
    });
    tone.frequency.exponentialRampToValueAtTime(lastFrequency, end);
    volume.gain.linearRampToValueAtTime(0, end);
    tone.connect(volume).connect(audio.destination);
    tone.start();
    tone.stop(end);
  }
}
