# `docker compose up` builds the image, makes the Python bundle, prints a key and serves on
# 127.0.0.1:3000. docs/reference/install/container.md explains each privilege.
services:
  squashbox:
    image: localhost/squashbox
    build:
      context: .
      dockerfile: packaging/container/Dockerfile
    environment:
      SQUASHBOX_LANGUAGES: python
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - squashbox:/var/lib/squashbox
    restart: unless-stopped
    stop_grace_period: 90s
    cap_drop: [ALL]
    cap_add:
      - SYS_ADMIN
      - SYS_PTRACE
      - SYS_CHROOT
      - MKNOD
      - SETUID
      - SETGID
      - SETPCAP
      - CHOWN
      - KILL
      - DAC_OVERRIDE
      # Only to make bundles
      - FOWNER
    devices:
      - /dev/loop-control
    device_cgroup_rules:
      - b 7:* rwm
    security_opt:
      - apparmor=unconfined
      - seccomp=unconfined
      - no-new-privileges

volumes:
  squashbox:
