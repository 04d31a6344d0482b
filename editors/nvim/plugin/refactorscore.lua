if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('refactorscore needs Neovim 0.11 or newer.', vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command('RefactorScore', function(options)
  require('refactorscore.commands').run(options)
end, {
  nargs = '*',
  range = true,
  bang = true,
  bar = true,
  complete = function(typed)
    return require('refactorscore.commands').complete(typed)
  end,
  desc = "Grades and refactorings; alone, it lists the file's functions worst first",
})
