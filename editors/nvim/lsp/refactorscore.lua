-- Autocommands do what `on_attach` would: one set here would replace the user's own for '*',
-- and one that the user sets for this server would replace ours.
require('refactorscore.buffers').watch()

---@type vim.lsp.Config
return {
  cmd = { 'refactorscore', 'serve', '--stdio' },
  filetypes = { 'c', 'cpp', 'java' },
  root_markers = { 'refactorscore.toml', '.git' },
  capabilities = {
    experimental = { refactorscore = { askName = true } },
    workspace = { codeLens = { refreshSupport = true } },
  },
  commands = {
    ['refactorscore.askName'] = require('refactorscore.naming').ask,
  },
  handlers = {
    ['workspace/codeLens/refresh'] = require('refactorscore.buffers').on_refresh,
  },
}
