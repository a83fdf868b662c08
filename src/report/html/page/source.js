/* What is known of the project's files: counts, marks at lines, and what is new. It draws nothing. */
/* exported readSources */

/** A warning without its place, which moves when lines are added above it. */
function warningKey({ file, text }) {
  return `${file}\n${text.trim().replace(/^.*?[:(]\d+([:,]\d+)?\)?:? /, "")}`;
}

/** With the line of code that the compiler quotes, which tells warnings of one wording apart. */
function exactWarningKey(warning) {
  return `${warningKey(warning)}\n${warning.after.split("\n")[0].replace(/^ *\d+ \|/, "").trim()}`;
}

/** Each old warning excuses one of today's. */
function newWarnings(warnings, old) {
  for (const keyOf of [exactWarningKey, warningKey]) {
    const unused = new Map(old.map((one) => [keyOf(one), []]));
    old.forEach((one) => unused.get(keyOf(one)).push(one));
    warnings = warnings.filter((one) => !(unused.get(keyOf(one)) || []).pop());
    old = [...unused.values()].flat();
  }
  return warnings;
}

/** A mark is a diagnostic or a finding. Each file gets its `marks`, and its row of `coverage`. */
function readSources({ source, stages }) {
  const files = new Map(source.files.map((file) => [file.path, Object.assign(file, { marks: [] })]));
  const diagnostics = stages.flatMap((stage) => stage.diagnostics || []);
  const warnings = diagnostics.filter((one) => !one.error);
  const added = source.old_warnings ? newWarnings(warnings, source.old_warnings) : [];
  added.forEach((one) => (one.isNew = true));
  for (const mark of [...diagnostics, ...source.findings]) {
    if (mark.line && files.has(mark.file)) {
      files.get(mark.file).marks.push(mark);
    }
  }
  for (const row of stages.flatMap((stage) => stage.coverage || [])) {
    files.get(row.path).coverage = row;
  }
  return Object.assign(source, { byPath: files, newWarnings: added });
}
