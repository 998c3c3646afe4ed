// LLVM IR that applies every integer operation at many widths, and what BigInt says that it must give.
const WIDTHS = [1, 5, 8, 16, 24, 32, 33, 48, 64, 65, 96, 128, 168, 256];

const digits = (x, n) => x.toString(2).padStart(n, '0');
const leadingZeros = (text) => BigInt(text.match(/^0*/)[0].length);
const reversed = (text, unit) => text.match(new RegExp(`.{${unit}}`, 'g')).reverse().join('');

/** Each is [the code that makes %r of %a and %b, a function of a and b that gives null where %r is undefined]. */
function operations(n) {
  const T = `i${n}`, N = BigInt(n);
  const views = { u: (x) => x, s: (x) => BigInt.asIntN(n, x) };
  const call = (name, ...args) => `call ${T} @llvm.${name}.${T}(${args.map((x) => (x === 'false' ? 'i1 false' : `${T} ${x}`))})`;
  const binary = (name, expected) => [`%r = ${name} ${T} %a, %b`, expected];
  const intrinsic = (name, args, expected) => [`%r = ${call(name, ...args)}`, expected];
  const widened = (code, type = 'i1', how = 'zext') => `${code}\n%w = ${how} ${type} %c to i320\n%r = trunc i320 %w to ${T}`;
  const shift = (name, expected) => binary(name, (a, b) => (b < N ? expected(a, b) : null));
  const sums = { add: (a, b) => a + b, sub: (a, b) => a - b, mul: (a, b) => a * b };
  const orders = { lt: (a, b) => a < b, le: (a, b) => a <= b, gt: (a, b) => a > b, ge: (a, b) => a >= b };

  const list = [
    ...Object.entries(sums).map(([name, expected]) => binary(name, expected)),
    binary('and', (a, b) => a & b), binary('or', (a, b) => a | b), binary('xor', (a, b) => a ^ b),
    shift('shl', (a, b) => a << b), shift('lshr', (a, b) => a >> b), shift('ashr', (a, b) => views.s(a) >> b),
    [widened(`%c = icmp eq ${T} %a, %b`), (a, b) => BigInt(a === b)], [widened(`%c = icmp ne ${T} %a, %b`), (a, b) => BigInt(a !== b)],
    intrinsic('abs', ['%a', 'false'], (a) => (views.s(a) < 0 ? -a : a)),
    intrinsic('ctpop', ['%a'], (a) => BigInt(digits(a, n).replaceAll('0', '').length)),
    intrinsic('ctlz', ['%a', 'false'], (a) => leadingZeros(digits(a, n))),
    intrinsic('cttz', ['%a', 'false'], (a) => leadingZeros(reversed(digits(a, n), 1))),
    intrinsic('bitreverse', ['%a'], (a) => BigInt(`0b${reversed(digits(a, n), 1)}`)),
    intrinsic('fshl', ['%a', '%a', '%b'], (a, b) => ((a << N | a) << b % N) >> N),
    intrinsic('fshl', ['%a', '%b', '%b'], (a, b) => ((a << N | b) << b % N) >> N),
    intrinsic('fshr', ['%a', '%b', '%b'], (a, b) => (a << N | b) >> b % N),
  ];
  if (n % 16 === 0) list.push(intrinsic('bswap', ['%a'], (a) => BigInt(`0b${reversed(digits(a, n), 8)}`)));
  for (const [sign, view] of Object.entries(views)) {
    const [least, most] = sign === 's' ? [-(1n << N - 1n), (1n << N - 1n) - 1n] : [0n, (1n << N) - 1n];
    const clamp = (x) => (x < least ? least : x > most ? most : x);
    const divides = (a, b) => b !== 0n && view(a) / view(b) <= most;
    list.push(
      binary(`${sign}div`, (a, b) => (divides(a, b) ? view(a) / view(b) : null)),
      binary(`${sign}rem`, (a, b) => (divides(a, b) ? view(a) % view(b) : null)),
      intrinsic(`${sign}min`, ['%a', '%b'], (a, b) => (view(a) < view(b) ? a : b)),
      intrinsic(`${sign}max`, ['%a', '%b'], (a, b) => (view(a) > view(b) ? a : b)),
      [widened(`%c = call i8 @llvm.${sign}cmp.i8.${T}(${T} %a, ${T} %b)`, 'i8', 'sext'), (a, b) => BigInt(Math.sign(Number(view(a) - view(b))))],
    );
    for (const [name, holds] of Object.entries(orders)) list.push([widened(`%c = icmp ${sign}${name} ${T} %a, %b`), (a, b) => BigInt(holds(view(a), view(b)))]);
    for (const [name, sum] of Object.entries(sums)) {
      const exact = (a, b) => sum(view(a), view(b));
      const checked = `%p = call {${T}, i1} @llvm.${sign}${name}.with.overflow.${T}(${T} %a, ${T} %b)\n%c = extractvalue {${T}, i1} %p, 1`;
      list.push([widened(checked), (a, b) => BigInt(clamp(exact(a, b)) !== exact(a, b))]);
      if (name !== 'mul') list.push(intrinsic(`${sign}${name}.sat`, ['%a', '%b'], (a, b) => clamp(exact(a, b))));
    }
    for (const m of WIDTHS.filter((width) => width < n)) {
      const cut = sign === 's' ? BigInt.asIntN : BigInt.asUintN;
      list.push([`%x = add ${T} %a, %b\n%c = trunc ${T} %x to i${m}\n%r = ${sign === 's' ? 's' : 'z'}ext i${m} %c to ${T}`, (a, b) => cut(m, a + b)]);
    }
  }
  return n <= 128 ? list : list.filter(([code]) => !/mul|div|rem|fsh/.test(code));
}

/** Each case is a function of three addresses: of a, of b, and of 40 bytes for the result, whose spare bits must be zero. */
export const cases = WIDTHS.flatMap((n) => operations(n).map(([code, expected], i) => {
  const top = 1n << BigInt(n - 1);
  const edges = [0n, 1n, 3n, BigInt(n - 1), 64n, -1n, -7n, top, top - 1n, 1n << BigInt(n >> 1), (1n << 128n) - 1n, 0x9e3779b97f4a7c15f39cc0605cedc834n ** 2n];
  const name = `i${n}_${i}`;
  return {
    name, code, operands: [...new Set(edges.map((x) => BigInt.asUintN(n, x)))],
    expected: (a, b) => (expected(a, b) === null ? null : BigInt.asUintN(n, expected(a, b))),
    text: `define void @${name}(ptr %pa, ptr %pb, ptr %out) {
      %a = load i${n}, ptr %pa, align 1
      %b = load i${n}, ptr %pb
      ${code}
      %whole = zext i${n} %r to i320
      store i320 %whole, ptr %out
      ret void
    }`,
  };
}));
