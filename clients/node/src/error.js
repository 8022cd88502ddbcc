/** @import * as api from "../forebay.js" */

/** @implements {api.ForebayError} */
class ForebayError extends Error {
  name = "ForebayError";
  /** @type {api.Added[]} */
  added = [];
  /** @type {number[]} */
  uncertain = [];

  /** @param {{ status?: number, code: string, detail: string, field?: string }} problem */
  constructor({ status, code, detail, field }) {
    super(detail);
    this.status = status;
    this.code = code;
    this.detail = detail;
    this.field = field;
  }
}

exports.ForebayError = ForebayError;
