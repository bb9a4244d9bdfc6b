from hubtool.model.usage import describe_use as describe_use
from hubtool.model.usage import model_use as model_use
