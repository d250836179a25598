"""What claro raises, beside the TypeError and ValueError of a wrong argument."""


class Error(Exception):
    """Something failed. The message names the cause, and the file or the device."""


class SceneError(Error, ValueError):
    """A file cannot be read, or a change would leave a scene broken. The scene stays as it was."""


class DeviceError(Error, RuntimeError):
    """There is no OpenCL device, or it cannot do what was asked."""


class Warning(UserWarning):
    """Something was left out or guessed."""
