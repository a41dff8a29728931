"""Modules that are stored and called as PyTorch's are."""


class Module:
    def __init__(self, parameters=(), **children):
        self.training = True
        self._parameters, self._buffers, self._modules = dict(parameters), {}, children

    def __setstate__(self, state):
        vars(self).update(state)

    def __getattr__(self, name):
        for table in ("_parameters", "_modules"):
            if name in vars(self).get(table, ()):
                return vars(self)[table][name]
        raise AttributeError(name)

    def _wrapped_call_impl(self, *args, **kwargs):
        return self.forward(*args, **kwargs)

    __call__ = _wrapped_call_impl

    def parameters(self):
        inner = [each for child in self._modules.values() for each in child.parameters()]
        return [*self._parameters.values(), *inner]

    def _apply(self, function):
        for parameter in self.parameters():
            function(parameter)
        return self

    def cuda(self):
        return self._apply(lambda parameter: parameter.cuda())


class Sequential(Module):
    def __init__(self, *children):
        super().__init__(**{str(number): child for number, child in enumerate(children)})

    def forward(self, value):
        for child in self._modules.values():
            value = child(value)
        return value
