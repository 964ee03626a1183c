// Recordings as ffprobe and ffmpeg see them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

import { isNear } from "./colours.js";

const [WIDTH, HEIGHT] = [216, 480];
const FRAME_BYTES = WIDTH * HEIGHT * 3;

/**
 * Any complaint is a failure.
 * @param {string} program
 * @param {string[]} options
 * @param {Buffer} [input]
 */
function run(program, options, input) {
  const { error, status, stdout, stderr } = spawnSync(program, ["-v", "error", ...options], {
    input,
    maxBuffer: 1 << 30,
  });
  assert.ifError(error);
  assert.deepEqual({ status, stderr: String(stderr) }, { status: 0, stderr: "" });
  return stdout;
}

/** @param {import("../../support/gateway.js").Gateway} gateway */
export function recordingsOf({ home }) {
  return readdirSync(home, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".mp4"))
    .map((name) => join(home, name));
}

/**
 * @param {string} file
 * @returns {{codec_name: string, nb_read_frames: string}}
 */
export function probe(file) {
  return JSON.parse(String(run("ffprobe", ["-count_frames", "-show_streams", "-of", "json", file]))).streams[0];
}

/**
 * Every frame of a file or of a picture, as small RGB.
 * @param {string | Buffer} source
 */
export function framesOf(source) {
  const [name, input] = typeof source === "string" ? [source, undefined] : ["-", source];
  const filter = `scale=${WIDTH}:${HEIGHT}:flags=area,setpts=N/TB`;
  const pixels = run(
    "ffmpeg",
    ["-i", name, "-vf", filter, "-fps_mode", "passthrough", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"],
    input,
  );
  return Array.from({ length: pixels.length / FRAME_BYTES }, (_, index) =>
    pixels.subarray(index * FRAME_BYTES, (index + 1) * FRAME_BYTES),
  );
}

/**
 * @param {Buffer} frame
 * @param {number[]} colour
 */
export function hasColour(frame, colour) {
  const pixel = [0, 0, 0];
  for (let at = 0; at < frame.length; at += 3) {
    [pixel[0], pixel[1], pixel[2]] = [frame[at], frame[at + 1], frame[at + 2]];
    if (isNear(pixel, colour)) return true;
  }
  return false;
}

/**
 * Whether two frames have the same marks in an area, by the correlation of their green.
 * @param {Buffer} one
 * @param {Buffer} other
 * @param {import("../../../crates/console/web/types.js").Area} area
 */
export function agree(one, other, { x, y, width, height }) {
  /** @param {Buffer} frame */
  const deviations = (frame) => {
    const values = [];
    for (let row = Math.ceil(y * HEIGHT); row < Math.floor((y + height) * HEIGHT); row++) {
      for (let column = Math.ceil(x * WIDTH); column < Math.floor((x + width) * WIDTH); column++)
        values.push(frame[(row * WIDTH + column) * 3 + 1]);
    }
    const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
    return values.map((value) => value - mean);
  };
  const dot = (/** @type {number[]} */ left, /** @type {number[]} */ right) =>
    left.reduce((sum, value, index) => sum + value * right[index], 0);
  const [a, b] = [deviations(one), deviations(other)];
  return dot(a, b) > 0.8 * Math.sqrt(dot(a, a) * dot(b, b));
}
