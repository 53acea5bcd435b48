/** What is drawn. Each kind in models_engine/stimuli makes its scene in `scene()`. */

/**
 * @typedef {[number, number]} Square row and column
 * @typedef {[number, number]} Point x and y, with y pointing down
 *
 * @typedef {object} MazeScene
 * @property {"mazes"} kind
 * @property {string[]} background the rows, with # for a wall
 * @property {Square[][]} paths in the order of the looks; empty for a look that is not used
 *
 * @typedef {object} BoxScene
 * @property {"boxes"} kind
 * @property {{rows: number, columns: number, walls: [Square, Square][], target: Square,
 *   steps_allowed: number}} background
 * @property {Square[][]} paths
 * @property {Square[][]} boxes in each frame
 * @property {(number | null)[]} held the index of the box that is held in each frame
 * @property {number} seeker the look of the agent that heads for the target
 * @property {number} mover the look of the agent that moves boxes
 * @property {number[]} steps_left in each frame
 *
 * @typedef {object} TrackScene
 * @property {"tracks"} kind
 * @property {Point} background the arena's width and height
 * @property {(Point | null)[][]} paths null while an agent is out of view
 * @property {number} fps
 *
 * @typedef {object} MediaScene
 * @property {"video" | "image"} kind
 * @property {string} sha256
 * @property {number} seconds
 * @property {string} description
 * @property {string} [url] where its file is; a player needs it
 *
 * @typedef {MazeScene | BoxScene | TrackScene | MediaScene} Scene
 *
 * @typedef {object} Surface A cleared canvas. Lengths are in its own pixels.
 * @property {CanvasRenderingContext2D} context
 * @property {number} width
 * @property {number} height
 * @property {number} pixel the width of a thin line
 *
 * @typedef {object} Style
 * @property {boolean} [trails] draws the way that tracks have come, so that a still shows it
 * @property {Record<string, string>} [labels] a study's wording, for words that are drawn
 *
 * @typedef {object} Clip A scene that is ready to draw. Times are in the scene's own unit.
 * @property {"step" | "second"} unit
 * @property {number} length
 * @property {number} aspect its width over its height
 * @property {(surface: Surface, time: number, style: Style) => void} draw
 * @property {HTMLVideoElement} [video] it keeps its own time, and `draw` draws its present frame
 */

export {};
