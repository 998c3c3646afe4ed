// Random code on references, and on the two tables that programs change: `funcrefs` and `externrefs`. Each function
// takes a CodeWriter.

const tableOf = (type) => `${type}s`;

/** A slot that is almost always within the table. */
function randomSlot(code) {
  const { random } = code;
  if (random.chance(50)) return random.pick([1, 2, 2, 3]);
  return code.compute('i32', `i32.and ${code.variable('i32')} ${random.chance(95) ? 3 : 15}`);
}

export function referenceConstant(code, type) {
  const { random, scope } = code;
  const isFunction = type === 'funcref' && scope.table.length > 0 && random.chance(85);
  return code.compute(type, isFunction ? `ref.func ${random.pick(scope.table).name}` : `ref.null ${type.slice(0, -3)}`);
}

/** A reference from a table, or an i32 that tells of references. */
export function referenceValue(code, type) {
  const { random } = code;
  if (type !== 'i32') return code.compute(type, `table.get ${tableOf(type)} ${randomSlot(code)}`);
  const other = random.pick(['funcref', 'externref']);
  const isTest = random.chance(70);
  return code.compute(type, isTest ? `ref.is_null ${code.value(other, 1)}` : `table.size ${tableOf(other)}`);
}

export function tableStatement(code, type) {
  const table = tableOf(type);
  code.random.choose(
    [6, () => code.emit(`table.set ${table} ${randomSlot(code)} ${code.value(type)}`)],
    [1, () => code.emit(`table.fill ${table} ${randomSlot(code)} ${code.value(type)} 2`)],
    [1, () => code.emit(`table.copy ${table} ${table} ${randomSlot(code)} ${randomSlot(code)} 2`)],
    [1, () => code.emit(`${code.variable('i32')} = table.grow ${table} ${code.value(type)} 1`)],
  );
}
