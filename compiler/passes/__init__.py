"""Program rewrites, one to a file. `compiler.pipeline` lists them in order."""
