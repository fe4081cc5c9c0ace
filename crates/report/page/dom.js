// Small helpers for building the page. Text only ever enters it through `textContent`.
"use strict";
/* exported typedById, byId, make, makeButton, makeSwatch, contextOf, pointIn, formatCount, formatAddress */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function typedById(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/** @param {string} id */
function byId(id) {
  return typedById(id, HTMLElement);
}

/**
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {string} className
 * @param {string | Node[]} content
 */
function make(tag, className, content) {
  const element = document.createElement(tag);
  element.className = className;
  if (typeof content === "string") element.textContent = content;
  else for (const child of content) element.append(child);
  return element;
}

/**
 * @param {string} className
 * @param {string | Node[]} content
 * @param {() => void} action
 */
function makeButton(className, content, action) {
  const button = make("button", className, content);
  button.addEventListener("click", action);
  return button;
}

/** @param {string} colour */
function makeSwatch(colour) {
  const swatch = make("i", "swatch", "");
  swatch.style.backgroundColor = colour;
  return swatch;
}

/**
 * Gives a canvas a size.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function contextOf(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

/**
 * The canvas's own pixel under the mouse.
 * @param {HTMLCanvasElement} canvas
 * @param {MouseEvent} event
 * @returns {Point}
 */
function pointIn(canvas, event) {
  /** @type {(fraction: number, size: number) => number} */
  const cell = (fraction, size) => Math.max(0, Math.min(size - 1, Math.floor(fraction * size)));
  return {
    x: cell((event.offsetX + 0.5) / canvas.clientWidth, canvas.width),
    y: cell((event.offsetY + 0.5) / canvas.clientHeight, canvas.height),
  };
}

/** @param {number} count */
function formatCount(count) {
  return count.toLocaleString("en");
}

/** @param {number} address */
function formatAddress(address) {
  return "$" + address.toString(16).toUpperCase().padStart(6, "0");
}
