import { defineConfig } from 'vite';

export default defineConfig({
  root: 'page',
  base: './',
  worker: { format: 'es' },
  build: {
    outDir: '../dist',
    emptyOutDir: true,
    license: { fileName: 'licences.txt' }, // of the npm packages; public/notices.txt has the rest
    chunkSizeWarningLimit: 1600, // Graphviz
  },
});
