// Random choices that depend only on a label.
import { createHash } from "node:crypto";

export const randomBytes = (label, outputLength) =>
    createHash("shake256", { outputLength }).update(label).digest();

export function chooser(label) {
    let state = randomBytes(label, 4).readUInt32LE();
    function below(limit) {
        state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
        return Math.floor((state / 2 ** 32) * limit);
    }
    const pick = (items) => items[below(items.length)];
    // Calls one function of [weight, function] pairs.
    function weighted(...choices) {
        let left = below(choices.reduce((sum, [weight]) => sum + weight, 0));
        return choices.find(([weight]) => (left -= weight) < 0)[1]();
    }
    return { below, pick, weighted };
}
