// The capped section that both sides draw: 64 unlit copies of a model, and three planes.

/** @typedef {[number, number, number]} Vector */

export const size = { width: 1920, height: 1080 };
export const frames = 11;
export const fov = 35;
/** @type {Vector} */
export const eye = [6, 4, 8];
/** @type {Vector} */
export const target = [-0.3, -0.5, -0.3];
export const capColor = "#e06040";

/**
 * Each plane keeps the side that its normal points to.
 * @type {{ point: Vector, normal: Vector }[]}
 */
export const planes = [
  { point: [1.75, 0, 0], normal: [-1, 0, 0] },
  { point: [0, 1.8, 0], normal: [0, -1, 0] },
  { point: [0, 0, 1.7], normal: [0, 0, -1] },
];

/**
 * A grid of 4 by 4 by 4. The model is first centered, with its longest side scaled to 1.
 * @type {{ position: Vector, color: string }[]}
 */
export const copies = Array.from({ length: 64 }, (_, index) => {
  /** @param {number} shift */
  const cell = (shift) => (index >> shift) & 3;
  return {
    position: [1.15 * (cell(0) - 1.5), 1.15 * (cell(2) - 1.5), 1.15 * (cell(4) - 1.5)],
    color: `#${[0, 2, 4].map((shift) => (80 + 48 * cell(shift)).toString(16)).join("")}`,
  };
});
