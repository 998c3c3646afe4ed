import { readFileSync } from 'node:fs';
import { defineConfig } from 'vite';

// Of reloop itself, and of what is compiled to WebAssembly, where Vite cannot see it.
const notices = {
  name: 'notices',
  generateBundle() {
    const texts = ['../LICENSE', 'page/notices.txt', 'package/NOTICES.txt'].map((path) => readFileSync(new URL(path, import.meta.url)));
    this.emitFile({ type: 'asset', fileName: 'notices.txt', source: texts.join('\n') });
  },
};

export default defineConfig({
  root: 'page',
  base: './',
  plugins: [notices],
  worker: { format: 'es' },
  build: {
    outDir: '../dist',
    emptyOutDir: true,
    license: { fileName: 'licences.txt' }, // of the npm packages
    chunkSizeWarningLimit: 1600, // Graphviz
  },
});
