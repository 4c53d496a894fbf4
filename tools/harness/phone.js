// Runs an exported file as a phone's web view would. Each line in is a card, each line out its result.
require("vm").runInThisContext(require("fs").readFileSync(process.argv[2], "utf8"));
require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { now, states, data, seed, deckName } = JSON.parse(line);
    const customData = { again: { ...data }, hard: { ...data }, good: { ...data }, easy: { ...data } };
    Date.now = () => now;
    const began = performance.now();
    const intervals = globalThis.memaidPhone(states, customData, { seed: BigInt(seed), deckName });
    console.log(JSON.stringify({ intervals, states, customData, ms: performance.now() - began }));
  });
