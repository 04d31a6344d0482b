-- Autocommands do what `on_attach` would: one set here would replace the user's own for '*',
-- and one that the user sets for this server would replace ours.
require('refactorscore.buffers').watch()

---@type vim.lsp.Config
return {
  cmd = { 'refactorscore', 'serve', '--stdio' },
  filetypes = { 'c', 'cpp', 'cuda', 'arduino', 'java' },
  root_markers = { 'refactorscore.toml', '.git' },
  capabilities = {
    experimental = { refactorscore = { preview = true } },
    workspace = {
      codeLens = { refreshSupport = true },
      -- This makes the server push its findings. Neovim pulls them only for the current buffer, so a fix
      -- that is taken in the preview, or that edits another file, would leave its finding behind.
      diagnostics = { refreshSupport = false },
    },
  },
  commands = require('refactorscore.commands').of_server,
  on_exit = require('refactorscore.server').on_exit,
  handlers = {
    ['refactorscore/confirm'] = require('refactorscore.choosing').confirm,
    ['refactorscore/repositoryChanged'] = require('refactorscore.quickfix').update,
    ['workspace/applyEdit'] = require('refactorscore.edits').apply,
    ['workspace/codeLens/refresh'] = require('refactorscore.buffers').on_refresh,
  },
}
