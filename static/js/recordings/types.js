/**
 * What experiment_app/recordings/playback.py sends. Objects are positions in `names`; times are seconds.
 *
 * @typedef {object} Player
 * @property {number} duration
 * @property {number} rate samples a second in the file
 * @property {number} longestStep seconds across which a line may be drawn
 * @property {[number, number]} size the width and height of the grid that positions lie on
 * @property {number[]} starts when each stretch begins
 * @property {number | null} ball
 * @property {[holder: number, start: number, end: number][]} spells
 * @property {{object: number, bins: string}[]} timeline a letter of playback.py's MARKS a bin
 * @property {Lane[]} lanes
 * @property {string[]} names
 * @property {string[]} colours
 *
 * @typedef {[agent: number, target: number, sign: number, start: number, end: number,
 *   confidence: number]} Relation
 *
 * @typedef {[agent: number, target: number, kind: "chase" | "follow", start: number,
 *   end: number]} Pursuit
 *
 * @typedef {{kind: "defined" | "scored", name: string, bouts: [number, number][]}} Lane a row of
 *   the timeline that is no part of the story
 *
 * @typedef {{object: number, first: number, xy: number[]}} Track from sample `first`; -1 is missing
 *
 * @typedef {object} Stretch
 * @property {number[]} times
 * @property {Track[]} tracks
 * @property {Relation[]} relations
 * @property {Pursuit[]} [pursuits] missing from the stories of the first release
 *
 * @typedef {{agent: number, target: number, kind: "approach" | "avoid" | "chase" | "follow",
 *   confidence: number}} Action
 *
 * @typedef {[number, number]} Point
 *
 * @typedef {object} Moment
 * @property {Map<number, Point[]>} trails for each object that is present, its newest point first
 * @property {Action[]} actions
 */
export {};
