// Steps through a page's games: by the arrow keys, by the buttons, or by a touch on the board, the
// graph or a move. Without this script each game shows one position and all of its moves.
"use strict";

/** @type {Record<string, string>} */
const GLYPHS = { p: "♟\ufe0e", n: "♞", b: "♝", r: "♜", q: "♛", k: "♚" };

/**
 * @param {Element} parent
 * @param {string} selector
 * @returns {HTMLElement}
 */
function part(parent, selector) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/**
 * Draws the position that `changes` lead to from an empty board, as `board.rs` would.
 * @param {Element} board
 * @param {string} changes Such as `e2Pe2-e4P`.
 */
function draw(board, changes) {
  const squares = new Map((changes.match(/.../g) || []).map(it => [it.slice(0, 2), it[2]]));
  board.querySelectorAll("text").forEach(it => it.remove());
  for (const [square, piece] of squares) {
    if (piece === "-") continue;
    const text = document.createElementNS(board.namespaceURI, "text");
    text.setAttribute("x", String(square.charCodeAt(0) - "a".charCodeAt(0) + 0.5));
    text.setAttribute("y", String(8.5 - Number(square[1])));
    text.setAttribute("dy", ".32");
    text.classList.toggle("white", piece === piece.toUpperCase());
    text.textContent = GLYPHS[piece.toLowerCase()];
    board.append(text);
  }
}

/**
 * @param {HTMLElement} viewer
 * @param {number} wanted How many moves are made.
 */
function show(viewer, wanted) {
  const moves = [...viewer.querySelectorAll("a")];
  const ply = Math.max(0, Math.min(moves.length, wanted));
  const changes = moves.slice(0, ply).map(it => it.dataset.to);
  viewer.dataset.ply = String(ply);
  draw(part(viewer, ".board svg"), viewer.dataset.start + changes.join(""));
  moves.forEach((it, place) => it.classList.toggle("current", place === ply - 1));
  part(viewer, ".cursor").setAttribute("transform", `translate(${ply})`);
  const last = moves[ply - 1];
  const score = last && last.title ? `, which its player scored ${last.title}` : "";
  part(viewer, ".now").textContent = last ? `After ${last.textContent}${score}` : "The start";
  const list = part(viewer, ".moves");
  list.scrollTop = last ? last.offsetTop - list.clientHeight / 2 : 0;
}

/**
 * @param {HTMLElement} viewer
 * @param {string | undefined} key
 * @returns {boolean} Whether it is a key that steps.
 */
function step(viewer, key) {
  const ply = Number(viewer.dataset.ply);
  const wanted = new Map([["Home", 0], ["ArrowLeft", ply - 1], ["ArrowRight", ply + 1], ["End", Infinity]]).get(key || "");
  if (wanted !== undefined) show(viewer, wanted);
  return wanted !== undefined;
}

/**
 * @param {HTMLElement} viewer
 * @param {MouseEvent} event
 */
function touch(viewer, event) {
  const moves = [...viewer.querySelectorAll("a")];
  const target = /** @type {HTMLElement} */ (event.target);
  const picture = target.closest("svg");
  if (picture) {
    const box = picture.getBoundingClientRect();
    const across = (event.clientX - box.left) / box.width;
    if (picture.matches(".scores")) show(viewer, Math.round(across * moves.length));
    else step(viewer, across < 0.5 ? "ArrowLeft" : "ArrowRight");
  } else if (target instanceof HTMLAnchorElement) {
    show(viewer, moves.indexOf(target) + 1);
  } else {
    step(viewer, target.dataset.key);
  }
}

/** The keys go to the game that was last opened or touched. */
let active = part(document.body, ".viewer");

for (const game of document.querySelectorAll(".game")) {
  const viewer = part(game, ".viewer");
  part(viewer, ".steps").hidden = false;
  viewer.addEventListener("click", event => touch(viewer, event));
  viewer.addEventListener("focusin", () => { active = viewer; });
  if (viewer === active) show(viewer, Number(viewer.dataset.ply));
  game.addEventListener("toggle", () => {
    if (game.hasAttribute("open")) active = viewer;
    show(viewer, Number(viewer.dataset.ply));
  });
}

document.addEventListener("keydown", event => {
  // Home and End scroll the page unless a game has the focus.
  const isMeant = event.key.startsWith("Arrow") || active.contains(document.activeElement);
  if (isMeant && !event.altKey && !event.metaKey && step(active, event.key)) event.preventDefault();
});
