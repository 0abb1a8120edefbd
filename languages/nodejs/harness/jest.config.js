// Jest's settings for a box. Any script that the command line names counts as a test file.
// It is passed as --projects: with --config, Jest 30.5 also demands a settings file in /box.
module.exports = {
  rootDir: "/box",
  testMatch: ["**/*.[jt]s"],
  cacheDirectory: "/tmp/jest",
  watchman: false,
  transform: {
    "^/box/.*\\.[jt]s$": [
      "babel-jest",
      {
        presets: ["@babel/preset-typescript"],
        plugins: ["@babel/plugin-transform-modules-commonjs"],
      },
    ],
  },
};
