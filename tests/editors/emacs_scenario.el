;;; What a user does in Emacs, with the client named in CLIENT.  -*- lexical-binding: t -*-

(require 'flymake)

(defun wait-for (what condition)
  (let ((deadline (+ (float-time) (string-to-number (getenv "PATIENCE_SECONDS")))))
    (while (not (funcall condition))
      (when (> (float-time) deadline) (error "Never saw %s" what))
      ;; Batch mode is never idle, and the clients send edits and draw findings when it is.
      (mapc #'timer-event-handler (copy-sequence timer-idle-list))
      ;; Changes to watched files arrive as input events.
      (read-event nil nil 0.1))))

(defun findings ()
  "The text and the start of each, from Flycheck under lsp-mode and from Flymake under Eglot."
  (if (bound-and-true-p flycheck-mode)
      (mapcar (lambda (each) (cons (flycheck-error-message each) (flycheck-error-pos each))) flycheck-current-errors)
    (mapcar (lambda (each) (cons (flymake-diagnostic-text each) (flymake-diagnostic-beg each))) (flymake-diagnostics))))

(defun has-finding (text)
  (seq-find (lambda (each) (string-match-p text (car each))) (findings)))

(defun configure (text)
  (write-region text nil "refactorscore.toml"))

(defun go-to (text)
  (goto-char (point-min))
  (search-forward text)
  (goto-char (match-beginning 0)))

(defun check-findings ()
  (wait-for "the finding" (lambda () (has-finding "86400")))
  (go-to "86400")
  (unless (= (cdr (has-finding "86400")) (point))
    (error "The finding is not on its number")))

(defun check-hover (hover)
  (unless (string-match-p "Grade [A-F]" (format "%S" hover)) (error "No grade in %S" hover)))

(defun check-fix ()
  (wait-for "the fix" (lambda () (not (string-match-p "> 86400" (buffer-string)))))
  (wait-for "the finding go" (lambda () (not (has-finding "86400")))))

(defun with-eglot ()
  (require 'eglot)
  (apply #'eglot (eglot--guess-contact))
  (wait-for "the server" #'eglot-current-server)
  (flymake-start)
  (check-findings)
  (check-hover (jsonrpc-request (eglot-current-server) :textDocument/hover (eglot--TextDocumentPositionParams)))
  ;; The default answer is the action that the server prefers.
  (advice-add 'completing-read :override (lambda (&rest arguments) (nth 6 arguments)))
  (let ((eglot-confirm-server-initiated-edits nil)
        (last-nonmenu-event ?\r))
    (eglot-code-actions (point) (point) "quickfix" t)
    (check-fix)))

(defun with-lsp-mode ()
  (setq lsp-auto-guess-root t
        lsp-client-packages '(lsp-clangd)
        lsp-enable-snippet nil
        lsp-headerline-breadcrumb-enable nil)
  (require 'lsp-mode)
  (lsp)
  (wait-for "both servers" (lambda () (and (bound-and-true-p flycheck-mode) (= 2 (length (lsp-workspaces))))))
  (check-findings)
  (wait-for "clangd's finding too" (lambda () (and (has-finding "missing") (has-finding "86400"))))
  (configure "[rules]\nmagic-number = false\n")
  (wait-for "the new settings" (lambda () (not (has-finding "86400"))))
  (configure "")
  (check-findings)
  (check-hover (lsp-request "textDocument/hover" (lsp--text-document-position-params)))
  (lsp-execute-code-action
   (seq-find (lambda (each) (string-prefix-p "Extract 86400" (lsp-get each :title))) (lsp-code-actions-at-point)))
  (check-fix))

(find-file "stale.c")
;; Flymake's own checks for C need a Makefile.
(setq-local flymake-diagnostic-functions nil)
(funcall (intern (concat "with-" (getenv "CLIENT"))))
(kill-emacs 0)
