/** Backgrounds on the practice phone. */
export const COLOURS = { launcher: [0x22, 0x34, 0x4f], app: [0xff, 0xff, 0xff], bank: [0xff, 0x40, 0xff] };

/**
 * Video changes a colour a little.
 * @param {ArrayLike<number>} seen
 * @param {number[]} colour
 */
export function isNear(seen, colour) {
  return colour.every((channel, index) => Math.abs(channel - seen[index]) < 48);
}
