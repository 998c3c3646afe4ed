// Reads the counters of a module that was compiled with `reloop compile --instrument`. Call it after the work
// that is to be measured, and save the text for `reloop compile --profile FILE`.
export function profileOf(instance) {
  const read = instance.exports.reloop_profile;
  const counts = Array.from({ length: Number(read(1)) }, (_, i) => Number(read(i + 2)));
  return JSON.stringify({ version: 1, fingerprint: String(read(0)), counts });
}
