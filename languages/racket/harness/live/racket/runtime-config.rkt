;; Racket buffers a pipe itself and has no switch to stop it. A program in racket or racket/base
;; calls this module's configure first, so sessions and streaming put it before the standard one.
(module runtime-config '#%kernel
  (#%provide configure)
  (define-values (configure)
    (lambda (data)
      (print-as-expression #t)
      (file-stream-buffer-mode (current-output-port) 'none))))
