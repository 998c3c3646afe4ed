// Uses reloop from outside the checkout, in each way that the guide offers. What is installed and packaged is the
// finished build in RELOOP_BUILD, by default build/release.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { after, before, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';

const project = fileURLToPath(new URL('../..', import.meta.url));
const build = resolve(process.env.RELOOP_BUILD ?? join(project, 'build/release'));
const work = mkdtempSync(join(tmpdir(), 'reloop-package-'));
const [prefix, source, examples] = ['moved prefix', 'source', 'examples'].map((name) => join(work, name));

function run(program, args = [], options = {}) {
  try {
    return execFileSync(program, args, { cwd: work, stdio: 'pipe', ...options });
  } catch (error) {
    assert.fail(`${error.message}\n${error.stdout}`);
  }
}

function buildProject(from, name, variables, targets = []) {
  const settings = Object.entries(variables).map(([key, value]) => `-D${key}=${value}`);
  run('cmake', ['-G', 'Ninja', '-S', from, '-B', name, ...settings]);
  run('ninja', ['-C', name, `-j${availableParallelism()}`, ...targets]);
  return join(work, name);
}

function assertGcd(wasm) {
  assert.equal(new WebAssembly.Instance(new WebAssembly.Module(wasm)).exports.gcd(1071, 462), 21);
}

before(() => {
  run('cmake', ['--install', build, '--prefix', join(work, 'prefix')]);
  renameSync(join(work, 'prefix'), prefix);
  cpSync(join(project, 'examples'), examples, { recursive: true });
  cpSync(join(project, 'tests/package'), join(work, 'package'), { recursive: true });
  for (const name of ['CMakeLists.txt', 'cmake', 'include', 'src']) {
    cpSync(join(project, name), join(source, name), { recursive: true });
  }
});
after(() => rmSync(work, { recursive: true }));

test('the examples build against the installed package', () => {
  const built = buildProject(examples, 'installed', { CMAKE_PREFIX_PATH: prefix, RELOOP_BUILD_LLVM2WASM: 'OFF' });
  for (const name of ['build_gcd', 'build_gcd_c', 'binaryen_gcd']) assertGcd(run(join(built, name)));
  assert.match(`${run(join(built, 'emit_plan'))}`, /^loop$/m);
  run(join(built, 'bril2wasm'), [join(examples, 'bril2wasm/sample.json'), '-o', 'sample.wasm']);
  assert.ok(WebAssembly.validate(readFileSync(join(work, 'sample.wasm'))));
});

test('a project in C alone links the installed package', () => {
  const built = buildProject('package/c_consumer', 'c_only', { CMAKE_PREFIX_PATH: prefix, EXAMPLES: examples });
  assertGcd(run(join(built, 'build_gcd_c')));
});

test('pkg-config gives a C compiler all that it needs', () => {
  const found = readdirSync(prefix, { recursive: true }).find((path) => path.endsWith('pkgconfig'));
  const env = { ...process.env, PKG_CONFIG_PATH: join(prefix, found) };
  for (const [name, file] of [['reloop', 'c/build_gcd_c.c'], ['reloop-binaryen', 'binaryen/binaryen_gcd.c']]) {
    const flags = run('pkg-config', ['--cflags', '--libs', name], { env });
    run('sh', ['-c', `cc -std=c99 -Wall -Wextra -Werror examples/${file} -o from-pkg-config ${flags}`]);
    assertGcd(run('./from-pkg-config'));
  }
});

test('the program runs from the unpacked tarball and the unpacked Debian package', () => {
  run('cpack', ['--config', join(build, 'CPackConfig.cmake'), '-B', 'packages']);
  const made = (ending) => join('packages', readdirSync(join(work, 'packages')).find((name) => name.endsWith(ending)));
  mkdirSync(join(work, 'tarball'));
  run('tar', ['-xzf', made('.tar.gz'), '-C', 'tarball', '--strip-components=1']);
  run('dpkg-deb', ['--extract', made('.deb'), 'deb']);
  const version = `${run('dpkg-deb', ['--field', made('.deb'), 'Version'])}`.trim();
  for (const root of ['./tarball', './deb/usr']) {
    assert.ok(`${run(`${root}/bin/reloop`, ['--version'])}`.includes(version));
    assert.match(readFileSync(join(work, root, 'share/man/man1/reloop.1'), 'utf8'), /^\.TH /m);
    assert.match(readFileSync(join(work, root, 'share/doc/reloop/copyright'), 'utf8'), /^MIT License/);
    assertGcd(run(`${root}/bin/reloop`, ['compile', `${root}/share/doc/reloop/examples/gcd.json`, '-o', '-']));
  }
});

test('add_subdirectory builds the engine without other packages, and leaks nothing', () => {
  const built = buildProject('package/consumer', 'subdirectory', {
    RELOOP_DIR: source,
    RELOOP_ENGINE_ONLY: 'ON',
    CONSUMER_SOURCE: join(examples, 'engine/emit_plan.cpp'),
    CMAKE_DISABLE_FIND_PACKAGE_nlohmann_json: 'ON',
    CMAKE_UNITY_BUILD: 'ON',
    CMAKE_EXPORT_COMPILE_COMMANDS: 'ON',
  });
  assert.match(`${run(join(built, 'consumer'))}`, /^loop$/m);
  const commands = JSON.parse(readFileSync(join(built, 'compile_commands.json'), 'utf8'));
  const { command } = commands.find(({ output, command: text }) => (output ?? text).includes('consumer.dir'));
  assert.doesNotMatch(command, / -W| -O| -D|source\/src/);
  run('cmake', ['--install', built, '--prefix', join(work, 'nothing')]);
  assert.ok(!readdirSync(work).includes('nothing'));
});

// One build serves three ends, because it compiles the whole library again.
test('FetchContent from a git URL, as shared libraries, with threads under ThreadSanitizer', () => {
  const git = (...args) => run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], { cwd: source });
  git('init', '--initial-branch=main');
  git('add', '.');
  git('commit', '--no-gpg-sign', '--message=Snapshot');
  const built = buildProject('package/consumer', 'fetched', {
    RELOOP_URL: pathToFileURL(source),
    CONSUMER_SOURCE: join(work, 'package/threads.cpp'),
    BUILD_SHARED_LIBS: 'ON',
    CMAKE_UNITY_BUILD: 'ON',
    CMAKE_CXX_COMPILER: 'clang++-19',
    CMAKE_CXX_FLAGS: '-fsanitize=thread',
  });
  assert.equal(`${run(join(built, 'consumer'))}`, 'same\n');
  const made = readdirSync(join(built, '_deps/reloop-build')).filter((name) => /\.so$|^(bin|tests|examples)$/.test(name));
  assert.deepEqual(made.sort(), ['libreloop.so', 'libreloop_engine.so']);
});
